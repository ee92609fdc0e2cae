#!/bin/sh
set -eu

useradd --uid 1000 --user-group --no-create-home --shell /bin/bash user
cp /etc/skel/.profile /home/user/
install -d -o user -g user /home/user/Downloads
chmod 440 /etc/sudoers.d/glovebox

# The sandbox's own authority arrives here at run time.
touch /etc/ssl/certs/glovebox.pem
