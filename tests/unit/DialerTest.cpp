#include "base/Files.h"
#include "base/Process.h"
#include "support/Check.h"
#include "support/GatewayRig.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

Task<Result<QStringList>> answerWith(QString address, QString /*name*/)
{
    co_return QStringList{address};
}

} // namespace

/// Which servers the gateway reaches. No private address here is more than text.
class DialerTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    Result<NetworkConfig> configOf(const QByteArray &toml) const
    {
        GB_TRY(writeFile(m_folder.filePath("network.toml"), toml));
        return NetworkConfig::load(m_folder.filePath("network.toml"));
    }

    static std::shared_ptr<Dialer> dialerFor(const NetworkConfig &config, const QString &answer)
    {
        return Dialer::create(config, std::bind_front(answerWith, answer), std::make_shared<OwnAddresses>()).value();
    }

    QByteArray content(const QString &name) const { return readFile(m_folder.filePath(name), MiB).value(); }

    /// Makes NAME.pem and NAME.key.
    void certify(const QString &name, const QString &issuer, const QStringList &extensions) const
    {
        const auto file = [this](const QString &one) { return m_folder.filePath(one); };
        QStringList arguments =
            QString("req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -config /dev/null").split(' ');
        arguments += {"-subj", "/CN=" + name, "-keyout", file(name + ".key"), "-out", file(name + ".pem")};
        if (!issuer.isEmpty())
            arguments += {"-CA", file(issuer + ".pem"), "-CAkey", file(issuer + ".key")};
        for (const QString &extension : extensions)
            arguments += {"-addext", extension};
        VERIFY_OK(finish(runProgram("openssl", arguments, 30s)));
    }

    /// What becomes of a connection to a server that sends its own certificate alone.
    QString connectWithoutChain(MockServer &web, const QString &issuer, const QString &address, bool viaProxy) const
    {
        certify("site", issuer, {"subjectAltName=DNS:site.test", "authorityInfoAccess=caIssuers;URI:" + address});
        web->tls = std::make_shared<TlsServer>(
            [pem = content("site.key") + content("site.pem")](const QString &) { return pem; }, onlyHttp1);
        web->handler = [this](const ReceivedRequest &request) {
            const QString name = QString(request.head.target).section('/', -1);
            return QByteArrayList{httpReply(request.head.method == "GET" ? content(name) : QByteArray())};
        };
        NetworkConfig config{.trustedRoots = content("root.pem")};
        if (viaProxy)
            config.proxy = Endpoint{"127.0.0.1", web.port()};
        const Destination site{{"site.test", httpsPort}, {"127.0.0.1"}, web.port(), viaProxy};
        const auto dialer = dialerFor(config, "127.0.0.1");
        return errorOf(finish(dialer->connect(site, Dialer::Protocol::Https, {})));
    }

private Q_SLOTS:
    void nothingLeadsToTheApproversPage()
    {
        const auto own = std::make_shared<OwnAddresses>();
        const auto dialer = Dialer::create({}, std::bind_front(answerWith, "10.1.1.1"), own).value();
        const auto mapTo = [&dialer](const QString &host, quint16 port) {
            return finish(
                dialer->locate({"other.test", 443}, Route{HostPattern::parse("other.test").value(), {host, port}}));
        };
        const Destination earlier = mapTo("10.1.1.1", 443).value();
        const Destination unrelated = mapTo("10.1.1.1", 444).value();
        *own = {.page = Endpoint{"desk.example", 443}, .pagePort = 8700, .pageVersion = 1};
        QVERIFY(dialer->isOutdated(earlier));
        QVERIFY(!dialer->isOutdated(unrelated));
        for (const auto &[host, port] : QList<Endpoint>{{"desk.example", 443},
                                                        {"alias.example", 443},
                                                        {"10.1.1.1", 443},
                                                        {"127.0.0.1", 443},
                                                        {"127.0.0.2", 8700},
                                                        {"::1", 8700}})
            VERIFY_FAILS(mapTo(host, port), "approvers' page");
        VERIFY_OK(mapTo("desk.example", 3000));
        VERIFY_OK(mapTo("10.1.1.1", 8700));
        QVERIFY(!dialer->isOutdated(mapTo("10.1.1.2", 443).value()));

        const auto onInternet = Dialer::create({}, std::bind_front(answerWith, "93.184.216.34"), own).value();
        VERIFY_FAILS(finish(onInternet->locate({"desk.example", 443}, {})), "approvers' page");
        VERIFY_FAILS(finish(onInternet->locate({"93.184.216.34", 443}, {})), "approvers' page");
        VERIFY_OK(finish(onInternet->locate({"neighbour.example", 443}, {})));
    }

    void initTestCase()
    {
        const QStringList authority{"basicConstraints=critical,CA:TRUE"};
        certify("root", {}, authority);
        certify("middle", "root", authority);
        certify("stranger", {}, authority);
        const auto file = [this](const QString &one) { return m_folder.filePath(one); };
        for (const QString name : {"middle", "stranger"})
            VERIFY_OK(finish(runProgram(
                "openssl", {"x509", "-in", file(name + ".pem"), "-outform", "DER", "-out", file(name + ".cer")}, 30s)));
        VERIFY_OK(finish(runProgram(
            "openssl",
            {"crl2pkcs7", "-nocrl", "-certfile", file("middle.pem"), "-outform", "DER", "-out", file("middle.p7c")},
            30s)));
    }

    void aMissingIntermediateIsFetched()
    {
        for (const QString file : {"middle.cer", "middle.p7c"}) {
            MockServer proxy;
            QCOMPARE(connectWithoutChain(proxy, "middle", "http://ca.test/" + file, true), "(no error)");
            QCOMPARE(proxy.requestLines().filter("GET"), QStringList{"GET ca.test http://ca.test/" + file});
        }
    }

    void whatIsFetchedIsNotTrusted()
    {
        MockServer proxy;
        VERIFY_CONTAINS(connectWithoutChain(proxy, "stranger", "http://ca.test/stranger.cer", true), "Cannot verify");
        QCOMPARE(proxy.requestLines().filter("GET").size(), 1);
    }

    void theFetchPassesTheAddressGuard()
    {
        MockServer web;
        const QString local = formatted("http://ca.test:%1/middle.cer", web.port());
        VERIFY_CONTAINS(connectWithoutChain(web, "middle", local, false), "local or private");
        VERIFY_CONTAINS(connectWithoutChain(web, "middle", local, true), "unusual port");
        VERIFY_CONTAINS(connectWithoutChain(web, "middle", "http://127.0.0.1/middle.cer", true), "local or private");
        QCOMPARE(web.requestLines().filter("GET"), QStringList());
    }

    void aRangeOpensOnlyWhatNamesLeadTo()
    {
        const auto located = [](const NetworkConfig &config, const QString &host, const QString &answer) {
            const auto dialer = dialerFor(config, answer);
            return errorOf(finish(dialer->locate({host, httpsPort}, std::nullopt)));
        };
        const QString refusal = located({}, "a.test", "198.18.7.7");
        VERIFY_CONTAINS(refusal, R"(resolved_ranges = ["198.18.0.0/15"])");
        QVERIFY(!refusal.contains("198.18.7.7"));

        const NetworkConfig opened = configOf("resolved_ranges = ['198.18.0.0/15', ' 100.64.0.0/10 ']").value();
        QCOMPARE(located(opened, "a.test", "198.18.7.7"), "(no error)");
        QCOMPARE(located(opened, "a.test", "::ffff:100.64.7.7"), "(no error)");
        VERIFY_CONTAINS(located(opened, "a.test", "10.7.7.7"), "10.0.0.0/8");
        QCOMPARE(located(opened, "198.18.7.7", {}), "198.18.7.7 leads to a local or private address.");
        for (const char *never : {"127.0.0.1", "169.254.169.254", "100.100.100.200"})
            QCOMPARE(located(opened, "a.test", never), "a.test leads to a local or private address.");
        for (const char *range : {"127.0.0.0/8", "0.0.0.0/0", "10.0.0.0/7", "169.254.0.0/16", "vpn"})
            VERIFY_FAILS(configOf(formatted("resolved_ranges = '%1'", range).toUtf8()),
                         "network.toml:1: resolved_ranges");
    }

    void aStatusLineMayEndWithItsCode()
    {
        GatewayRig rig("network.allow = ['good.test']\nnetwork.map.'*.test' = 'SERVER'");
        rig.server->handler = [](const ReceivedRequest &) {
            return QByteArrayList{"HTTP/1.1 200", "\r", "\nContent-Length: 2\r\n\r\nok"};
        };
        QCOMPARE(finish(rig.curl("good.test:80", {"http://good.test/"})), "ok");
    }
};

QTEST_GUILESS_MAIN(DialerTest)
#include "DialerTest.moc"
