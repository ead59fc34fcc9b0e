"""The default learner for "I'll know it when I see it". docs/learners.md gives the reasons."""

from feedback.learners.target.learner import TargetLearner

__all__ = ["TargetLearner"]
