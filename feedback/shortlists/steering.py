"""A picture that is shortlisted in a search steers its later pages like a yes, and leaves no mark."""

from feedback.models import Mark, Session
from feedback.sessions.past import Past


def picks(session: Session) -> list[int]:
    if session.pk is None:
        return []
    return list(dict.fromkeys(session.picks.order_by("pk").values_list("image", flat=True)))


def steered(session: Session, past: Past) -> Past:
    """What the learner is told. The person's own yes, no or unsure comes before their shortlist."""
    marks = dict(past.marks or {})
    picked = [image for image in picks(session) if marks.get(image, Mark.Value.SEEN) == Mark.Value.SEEN]
    shown = {image for page in past.pages for image in page}
    pages = [*past.pages, [image for image in picked if image not in shown]]
    return Past([page for page in pages if page], marks | dict.fromkeys(picked, Mark.Value.YES.value))
