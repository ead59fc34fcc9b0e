from cbvir import processes
from cbvir.commands import ProductCommand


class Command(ProductCommand):
    help = "Run the timer that wakes the workers, for production. One is enough, and a second does no harm."

    def handle(self) -> None:
        processes.require_broker("beat")
        processes.wait_for(processes.start_timer())
