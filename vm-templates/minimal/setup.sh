#!/bin/sh
set -eu

# Debian 13's base system has no useradd.
echo 'user:*:1000:1000::/home/user:/bin/bash' >>/etc/passwd
echo 'user:*:1000:' >>/etc/group
cp /etc/skel/.profile /home/user/
install -d -o user -g user /home/user/Downloads
chmod 440 /etc/sudoers.d/glovebox

# The sandbox's own authority arrives here at run time.
touch /etc/ssl/certs/glovebox.pem
