"""Several people around one bare remote, each with a home and a clone of their own."""

import json
import subprocess

from tests.support import Clock, Repo

CART = """def cart_total(items):
    subtotal = sum(item.price * item.quantity for item in items)
    discount = loyalty_discount(subtotal)
    return round_to_cents(subtotal - discount)
"""
TAX = """def sales_tax(amount, region):
    rate = REGIONAL_RATES.get(region, DEFAULT_RATE)
    exempt = region in EXEMPT_REGIONS
    return 0 if exempt else amount * rate
"""
CART_REQUEST = "Add a cart total that takes off the loyalty discount"
TAX_REQUEST = "Work out sales tax by region, with exemptions"


class Team:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch, self.clock = folder, monkeypatch, Clock()
        self.remote = Repo(folder / "remote.git", self.clock, "--bare")
        seed = Repo(folder / "seed", self.clock)
        seed.commit("Start", {"README.md": "A shop\n"})
        seed.git("push", "-q", self.remote.path, "main")

    def clone(self, machine, name=None, *options):
        home, name = self.folder / machine, (name or machine).title()
        home.mkdir()
        (home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n")
        self.remote.git("clone", "-q", *options, self.remote.path.as_uri(), home / "shop")
        return Member(home, self)

    def published(self):
        """Everything that can be reached from the remote's refs/lore/, history included."""
        return self.remote.git("log", "-p", "--text", "--glob=refs/lore/*")


class Member(Repo):
    def __init__(self, home, team):
        self.home, self.team = home, team
        super().__init__(home / "shop", team.clock)

    def sit_down(self):
        for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            self.team.monkeypatch.setenv(variable, str(self.home))

    def git(self, *arguments):
        self.sit_down()
        return super().git(*arguments)

    def lore(self, *arguments):
        self.sit_down()
        return super().lore(*arguments)

    def session(self, *arguments, **options):
        self.sit_down()
        return super().session(*arguments, **options)

    def work(self, request=CART_REQUEST, name="cart.py", code=CART, branch="main"):
        """A session that writes a file and commits it, and a `git push` of that."""
        if branch == "main":
            self.git("pull", "-q")
        else:
            self.git("switch", "-qc", branch)
        session = self.session(request).write(name, code)
        session.commit(f"Add {name}")
        self.git("push", "-q", "origin", branch)
        return session

    def push(self, *options):
        return self.json("share", "push", "--yes", *options)

    def pull(self):
        self.git("pull", "-q", "--prune", "origin", "main")
        return self.json("share", "pull")

    def credit(self, place="cart.py:2"):
        return next(iter(self.json("why", place)["attributions"]), None)

    def holds(self, text):
        """Whether lore's archive or index has the text anywhere."""
        from lore_why.store.archive import Archive

        archive = Archive(self.path / ".git/lore")
        names = [name for names in archive.listing().values() for name in names]
        stored = json.dumps([list(archive.records(name)) for name in names]).encode()
        stored += b"".join(path.read_bytes() for path in self.path.glob(".lore/lore.db*"))
        return text.encode() in stored

    def records(self):
        """What a push would send."""
        return list(map(json.loads, self.lore("share", "push", "--raw").out.splitlines()))

    def publish(self, clone, documents, manifest=None):
        """Push a ref that was put together by hand. A document is a list of records or bytes."""

        def git(*arguments, data):
            command = ["git", "-C", self.path, *arguments]
            done = subprocess.run(command, input=data, capture_output=True, check=True)
            return done.stdout.decode().strip()

        def entry(name, records):
            lines = (x if isinstance(x, bytes) else json.dumps(x).encode() for x in records)
            blob = git("hash-object", "-w", "--stdin", data=b"\n".join(lines))
            return f"100644 blob {blob}\t{name}\n"

        files = "".join(entry(f"{name}.jsonl", records) for name, records in documents.items())
        manifest = manifest or {"version": 1, "name": "Other", "email": "other@example.com"}
        top = f"040000 tree {git('mktree', data=files.encode())}\tsessions\n"
        tree = git("mktree", data=(top + entry("share.json", [manifest])).encode())
        commit = self.git("commit-tree", "-m", "Share", tree)
        self.git("push", "-qf", "origin", f"{commit}:refs/lore/shared/{clone}")
