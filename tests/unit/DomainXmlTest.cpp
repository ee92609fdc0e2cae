#include "vm/DomainXml.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "support/Check.h"

using namespace glovebox;
using namespace glovebox::test;

class DomainXmlTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void matchesTheStoredFileAndTheSchema_data()
    {
        QTest::addColumn<bool>("kvm");
        QTest::addColumn<QJsonValue>("hardware");
        QTest::newRow("emulation") << false << QJsonValue();
        QTest::newRow("kvm") << true << QJsonValue();
        QTest::newRow("uefi-emulation") << false << QJsonValue(Hardware{.uefi = true, .tpm = true}.toJson());
        QTest::newRow("bios-kvm") << true << QJsonValue(Hardware{.virtio = true}.toJson());
    }

    /// After a deliberate change, run this with UPDATE_EXPECTED=1 and read the difference.
    void matchesTheStoredFileAndTheSchema()
    {
        QFETCH(const bool, kvm);
        QFETCH(const QJsonValue, hardware);
        const MachineSpec spec{.name = "abcd2345",
                               .memory = 2 * GiB,
                               .cpus = 2,
                               .screen = {1280, 800},
                               .kernel = "/images/kernel",
                               .initrd = "/images/initrd",
                               .kernelArguments = "quiet",
                               .baseDisk = "/images/<\"odd\"> & disk",
                               .mtu = 1500,
                               .hardware = Hardware::fromJson(hardware)};
        const Firmware firmware =
            spec.hardware && spec.hardware->uefi ? Firmware{"/ovmf/code", "/ovmf/variables", "/bin/swtpm"} : Firmware();
        const QString xml = domainXml(MachineSpec::fromJson(spec.toJson()), {"/machines/vm-abcd2345"},
                                      {"/bin/qemu", "/machines/jail", {}, firmware}, kvm);
        const QString stored =
            formatted(GLOVEBOX_SOURCE_DIR "/tests/unit/expected/domain-%1.xml", QTest::currentDataTag());
        if (qEnvironmentVariableIsSet("UPDATE_EXPECTED"))
            VERIFY_OK(writeFile(stored, xml.toUtf8()));
        QCOMPARE(xml, QString(readFile(stored, MiB).value()));
        VERIFY_OK(finish(
            runProgram("xmllint", {"--noout", "--relaxng", "/usr/share/libvirt/schemas/domain.rng", stored}, 60s)));
    }
};

QTEST_GUILESS_MAIN(DomainXmlTest)
#include "DomainXmlTest.moc"
