#include "doctor/NetworkNotes.h"
#include "support/Check.h"
#include "vm/VmNeeds.h"

using namespace glovebox;

/// What doctor advises for machines that the tests cannot be run on.
class HostAdviceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void vpnRangeIsOfferedUnlessOpen_data()
    {
        QTest::addColumn<QString>("addresses");
        QTest::addColumn<QString>("open");
        QTest::addColumn<QString>("offered");
        QTest::newRow("no VPN") << "127.0.0.1 192.168.1.7 10.0.0.2 fe80::1" << "" << "";
        QTest::newRow("just outside") << "198.17.255.255 198.20.0.0 100.63.255.255 100.128.0.0" << "" << "";
        QTest::newRow("stand-in") << "198.18.0.1 198.19.0.1" << "" << R"(["198.18.0.0/15"])";
        QTest::newRow("both") << "100.101.2.3 198.18.0.1" << "" << R"(["198.18.0.0/15", "100.64.0.0/10"])";
        QTest::newRow("open") << "198.18.0.1" << "198.18.0.0/15" << "";
        QTest::newRow("within a wider one") << "100.64.0.1" << "100.0.0.0/8" << "";
        QTest::newRow("partly open") << "198.18.0.1" << "198.18.0.0/24" << R"(["198.18.0.0/24", "198.18.0.0/15"])";
        QTest::newRow("another stays") << "100.64.0.1" << "10.0.0.0/8" << R"(["10.0.0.0/8", "100.64.0.0/10"])";
    }

    void vpnRangeIsOfferedUnlessOpen()
    {
        QFETCH(const QString, addresses);
        QFETCH(const QString, open);
        QFETCH(const QString, offered);
        NetworkSurroundings surroundings;
        for (const QString &address : addresses.split(' '))
            surroundings.addresses += QHostAddress(address);
        QList<QPair<QHostAddress, int>> ranges;
        if (!open.isEmpty())
            ranges += QHostAddress::parseSubnet(open);
        const QString remedy = networkNotes(surroundings, false, ranges).value(0).value("remedy").toString();
        QCOMPARE(remedy.section('`', 1, 1), offered.isEmpty() ? "" : "resolved_ranges = " + offered);
    }

    void proxyIsNotedUnlessNamed()
    {
        QCOMPARE(networkNotes({.hasProxyVariable = true}, false, {}).value(0).value("check"), "proxy");
        QVERIFY(networkNotes({.hasProxyVariable = true}, true, {}).isEmpty());
    }

    void kvmRemedyIsWhatIsLeftToDo()
    {
        KvmAccess access{.account = "ann", .hasGroup = true, .groupMayOpen = true};
        QCOMPARE(access.remedy(), "Run `sudo usermod -aG kvm ann`, then `glovebox stop`, and log out and in again.");
        access.isListed = true;
        VERIFY_CONTAINS(access.remedy(), "log out and in again");
        QVERIFY(!access.remedy().contains("sudo"));
        access.isInEffect = true;
        access.groupMayOpen = false;
        QCOMPARE(access.remedy(), "Run `sudo chgrp kvm /dev/kvm && sudo chmod g+rw /dev/kvm`, then `glovebox stop`.");

        VERIFY_CONTAINS(KvmAccess{.account = "ann"}.remedy(), "Run `sudo groupadd --system kvm && ");
        access = {.account = "glovebox", .hasGroup = true, .groupMayOpen = true};
        QCOMPARE(access.remedy(), "Run `sudo usermod -aG kvm glovebox`, then `glovebox stop`.");
    }
};

QTEST_GUILESS_MAIN(HostAdviceTest)
#include "HostAdviceTest.moc"
