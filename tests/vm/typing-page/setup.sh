#!/bin/sh
set -eu

chown user /srv/page
