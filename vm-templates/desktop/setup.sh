#!/bin/sh
set -eu

install -d /home/user/Documents
chown -R user:user /home/user

# Firefox makes its profile and compiles its scripts on its first start, which is slow on an emulated CPU.
# It gets no network for this, and is ended as soon as its cache is written.
unshare --net setpriv --reuid=user --regid=user --clear-groups env HOME=/home/user MOZ_CRASHREPORTER_DISABLE=1 \
    MOZ_REMOTE_SETTINGS_DEVTOOLS=1 timeout --kill-after=20 60 firefox-esr --headless about:blank >/dev/null 2>&1 &
firefox=$!
while kill -0 "$firefox" 2>/dev/null && [ -z "$(find /home/user -name 'scriptCache.bin')" ]; do
    sleep 0.5
done
kill "$firefox" 2>/dev/null || true
wait "$firefox" || true
# With this mark, the next start would take this one for a crash and throw that cache away.
find /home/user -name .startup-incomplete -delete
