#!/bin/sh
set -eu

chmod 755 /usr/lib/glovebox/devtools
