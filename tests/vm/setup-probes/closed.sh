# shellcheck shell=bash disable=SC2154
# TemplateBuildTest sets port, at which it listens on the host's loopback, and host_file.
curl -sm 20 "http://127.0.0.1:$port/"
echo "direct=$?"
echo "cards=$(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)"
echo "builder=$(grep -sl 'build-dis[k]' /proc/[0-9]*/cmdline | wc -l)"
echo "file=$(stat -c %n "$host_file" /proc/[0-9]*/root"$host_file" 2>/dev/null | wc -l)"
echo "user=$(runuser -u user -- id -un)"
