from celery import shared_task

from taxonomy.campaigns.models import Campaign


@shared_task
def plan_ahead(campaign_id: int) -> None:
    """Only saves a labeller the wait: whoever finds the plan used up makes the next one."""
    from taxonomy.campaigns import estimates

    estimates.renew(Campaign.objects.get(pk=campaign_id))
