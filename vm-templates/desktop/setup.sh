#!/bin/sh
set -eu

install -d /home/user/Documents /home/user/Downloads
