from taxonomy.models.category import TAXONOMY_REVISION, Category
from taxonomy.models.decided import Decision, Dismissal, Pin, Placement, Poll, Ruling, SetAside
from taxonomy.models.derived import (
    Backing,
    Contributor,
    CrowdLink,
    Hint,
    Link,
    MemberSet,
    Membership,
    NameVector,
    Progress,
)

__all__ = [
    "TAXONOMY_REVISION",
    "Backing",
    "Category",
    "Contributor",
    "CrowdLink",
    "Decision",
    "Dismissal",
    "Hint",
    "Link",
    "MemberSet",
    "Membership",
    "NameVector",
    "Pin",
    "Placement",
    "Poll",
    "Progress",
    "Ruling",
    "SetAside",
]
