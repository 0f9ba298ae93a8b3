"""Who may reach the dashboard: this machine alone, or the listed users through a proxy."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from relook.core.choices import Role
from relook.core.errors import RelookError

LOOPBACK = ("127.0.0.1", "::1")
# Any other line is a whole name, since a name may hold colons. So a mistyped role admits nobody.
WITH_ROLE = re.compile(r"(.+?)\s*:\s+(lead|reviewer|annotator)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Access:
    host: str = LOOPBACK[0]
    user_header: str = ""  # in which the proxy names whom it has signed in
    users: str = ""  # a file with a line for each user: NAME, or NAME: ROLE
    proxies: Sequence[str] = LOOPBACK  # addresses or networks

    def check(self) -> None:
        if self.user_header or self.users or self.host not in (*LOOPBACK, "localhost"):
            if not (self.user_header and self.users):
                raise RelookError(
                    "Serving a team needs sign-in, since the posts are sensitive. Put a proxy that "
                    "signs people in before Relook, and give both --user-header and --users."
                )
            if not self.allowed():
                raise RelookError(f"{self.users} names nobody. List one allowed user a line.")
            if any(not network.prefixlen for network in self._networks()):
                raise RelookError("With that --proxy anyone could claim a name. Give its address.")

    def allowed(self) -> dict[str, tuple[str, Role]]:
        """Name and role by the name in lower case. Read every time, so an edit holds at once."""
        try:
            lines = Path(self.users).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise RelookError(f"Cannot read the users in {self.users} as UTF-8: {error}") from error
        users: dict[str, tuple[str, Role]] = {}
        for line in map(str.strip, lines):
            name, role = both.groups() if (both := WITH_ROLE.fullmatch(line)) else (line, "lead")
            # Somebody who is listed twice has the lesser role.
            roles = Role(role.lower()), *users.get(name.lower(), ())[1:]
            if name and name[0] != "#":
                users[name.lower()] = name, max(roles, key=list(Role).index)
        return users

    def role(self, name: str) -> Role:
        if not self.user_header:
            return Role.LEAD
        return self.allowed().get(name.lower(), (name, Role.ANNOTATOR))[1]

    def is_proxy(self, address: str) -> bool:
        return any(ipaddress.ip_address(address) in network for network in self._networks())

    def _networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        try:
            return [ipaddress.ip_network(proxy) for proxy in self.proxies]
        except ValueError as error:
            raise RelookError(f"--proxy needs an address or a network: {error}.") from error
