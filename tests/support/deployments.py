"""A library's processes, as the embedded default and as production run them, each of which can be killed."""

from tests.support.services import kill_tree
from tests.support.site import Site, eventually


class Deployment(Site):
    """`roles` maps a name to a command line. Each role has a home of its own if `apart`, as on hosts of its own."""

    def __init__(self, folder, roles, apart=False, **options):
        super().__init__(folder, **options)
        self.roles, self.apart, self.processes = roles, apart, {}

    @classmethod
    def embedded(cls, folder, **options):
        return cls(folder, {"web": ["serve", "--no-browser"]}, **options)

    @classmethod
    def production(cls, folder, postgres, redis, ingest_workers=1, web_workers=1, **options):
        roles = {
            "web": ["web", "--workers", web_workers],
            "taxonomy": ["worker", "--queue", "taxonomy"],
            "beat": ["beat"],
            **{f"ingest {n + 1}": ["worker", "--queue", "ingest"] for n in range(ingest_workers)},
        }
        shared = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "CBVIR_SECRET_KEY": KEY}
        return cls(folder, roles, **shared | options)

    def __enter__(self):
        try:
            for role in self.roles:
                self.start(role)
            self.wait_until_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        for process in self.processes.values():
            kill_tree(process)

    def start(self, role):
        home = {"CBVIR_HOME": str(self.home.with_name(role))} if self.apart else {}
        self.processes[role] = self.spawn(*self.roles[role], *(["--port", self.port] if role == "web" else []), **home)

    def kill_and_start(self, role):
        kill_tree(self.processes[role])
        self.start(role)
        self.wait_until_up()

    def wait_until_up(self):
        eventually(lambda: self.is_up(self.processes["web"]), 180)


KEY = "only for tests, and long enough to pass the checks: 0123456789"
