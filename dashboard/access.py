"""Who may reach the dashboard: this machine alone, or the listed users through a proxy."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from relook.core.errors import RelookError

LOOPBACK = ("127.0.0.1", "::1")


@dataclass(frozen=True)
class Access:
    host: str = LOOPBACK[0]
    user_header: str = ""  # in which the proxy names whom it has signed in
    users: str = ""  # a file with one name a line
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

    def allowed(self) -> dict[str, str]:
        """Each name by its lower case. Read every time, so that a removal holds at once."""
        try:
            lines = Path(self.users).read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise RelookError(f"Cannot read the users in {self.users} as UTF-8: {error}") from error
        names = [line.strip() for line in lines]
        return {name.lower(): name for name in names if name and not name.startswith("#")}

    def is_proxy(self, address: str) -> bool:
        return any(ipaddress.ip_address(address) in network for network in self._networks())

    def _networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        try:
            return [ipaddress.ip_network(proxy) for proxy in self.proxies]
        except ValueError as error:
            raise RelookError(f"--proxy needs an address or a network: {error}.") from error
