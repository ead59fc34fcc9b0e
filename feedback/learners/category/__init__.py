"""The default learner for "more like these". docs/learners.md gives the reasons."""

from feedback.learners.category.learner import CategoryLearner

__all__ = ["CategoryLearner"]
