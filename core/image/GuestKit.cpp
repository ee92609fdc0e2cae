#include "image/GuestKit.h"

#include "image/Template.h"

namespace glovebox {

QByteArray kitHelper()
{
    return builtInFile("glovebox-helper");
}

QByteArray kitInstaller()
{
    return R"script(#!/bin/sh
# Adds Glovebox's certificate and helper to a Linux guest with systemd. Run it there: sudo sh install.sh [USER]
# The helper runs as USER, who should be the desktop's, and has that user's rights and no more.
set -eu
cd "$(dirname "$0")"

fail() {
    echo "$1" >&2
    exit 1
}

[ "$(id -u)" = 0 ] || fail 'Run this as root: sudo sh install.sh'
grep -qsx org.glovebox.helper /sys/class/virtio-ports/*/name ||
    fail 'This is not a Glovebox sandbox, or its kernel lacks virtio_console. Never install this anywhere else.'
user=${1:-${SUDO_USER:-}}
if [ -z "$user" ] || [ "$(id -u "$user" || echo 0)" = 0 ]; then
    fail "Name the desktop's user, who cannot be root: sh install.sh USER"
fi

if command -v update-ca-trust >/dev/null; then
    anchors=/etc/pki/ca-trust/source/anchors
    [ -d $anchors ] || anchors=/etc/ca-certificates/trust-source/anchors
    install -D -m 644 glovebox.crt $anchors/glovebox.crt
    update-ca-trust
else
    anchors=/etc/pki/trust/anchors
    [ -d $anchors ] || anchors=/usr/local/share/ca-certificates
    install -D -m 644 glovebox.crt $anchors/glovebox.crt
    update-ca-certificates
fi

install -D -m 755 glovebox-helper /usr/local/bin/glovebox-helper
mkdir -p /etc/udev/rules.d
cat >/etc/udev/rules.d/70-glovebox-helper.rules <<END
SUBSYSTEM=="virtio-ports", ATTR{name}=="org.glovebox.helper", OWNER="$user", MODE="0600"
END
cat >/etc/systemd/system/glovebox-helper.service <<END
[Unit]
Description=Glovebox helper
StartLimitIntervalSec=0

[Service]
User=$user
WorkingDirectory=~
Environment=DISPLAY=:0
ExecStart=/usr/local/bin/glovebox-helper --session
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
END
udevadm control --reload
udevadm trigger --settle --action=add --subsystem-match=virtio-ports
systemctl enable glovebox-helper.service
systemctl restart glovebox-helper.service
sync
echo 'Installed. A browser with a store of its own must import glovebox.crt too.'
echo 'To keep all this, run on the host: glovebox template save ID NAME'
)script";
}

} // namespace glovebox
