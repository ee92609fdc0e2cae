"""Adminer, on an SQLite database."""
from contextlib import ExitStack

from .database import database_verbs, run_script
from .php import PHP_PACKAGES, PhpSite
from .site import PASSWORD, Command, Verbs

# SQLite has no passwords, and Adminer admits nobody without one.
INDEX = """<?php
function adminer_object() {
    return new class extends Adminer {
        function credentials() { return ['', '', '']; }
        function login($user, $password) { return $password === '%s'; }
        function head() { echo script('verifyVersion = () => {};'); return true; }
    };
}
require '%s';
"""

SHOP = """
create table customers(id integer primary key, name text, city text);
create table invoices(id integer primary key, customer integer, amount real);
create table scratch(note text);
create table imports(note text);
create table visits(page text);
insert into visits values ('home'), ('basket');
with recursive n(i) as (select 1 union all select i + 1 from n where i < 60)
    insert into customers select i, 'Customer ' || i, iif(i = 7, 'Ghent', 'Leeds') from n;
insert into invoices values (1, 1, 120), (2, 2, 80), (3, 3, 45);
"""


class Adminer(PhpSite):
    name = "adminer"
    host = "db.test"
    packages = [*PHP_PACKAGES, "adminer"]

    def prepare(self) -> None:
        (self.data / "index.php").write_text(INDEX % (PASSWORD, self.root / "usr/share/adminer/adminer.php"))
        run_script(self.data / "shop.db", SHOP)

    def server(self, cleanup: ExitStack) -> Command:
        return self.php_server(self.data)

    def verbs(self) -> Verbs:
        return database_verbs(self.data / "shop.db")
