glovebox_test(AsyncTest)
glovebox_test(RpcTest LINKS glovebox_rpc)
glovebox_test(TextTest)
