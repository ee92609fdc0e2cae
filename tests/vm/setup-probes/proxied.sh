# shellcheck shell=bash disable=SC2154
# TemplateBuildTest sets port, at which it listens on the host's loopback. It is the upstream proxy too.
echo "plain=$(curl -sm 20 -d sent 'http://files.test/a?b')"
echo "tunnel=$(curl -sm 20 --proxytunnel http://files.test/c)"
for host in 127.0.0.1 localhost '[::ffff:127.0.0.1]'; do
    curl -sm 20 --noproxy '' -o /dev/null -w '%{http_code} ' "http://$host:$port/"
    curl -sm 20 --noproxy '' --proxytunnel -w '%{http_connect} ' "http://$host:$port/"
done
curl -sm 20 --noproxy '*' "http://127.0.0.1:$port/"
echo "direct=$?"
