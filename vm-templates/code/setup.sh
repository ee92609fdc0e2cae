#!/bin/sh
set -eu

install -d -o user -g user /work
