#include "vm/DomainXml.h"

#include "base/Units.h"
#include "vm/Jail.h"

#include <QXmlStreamWriter>

#include <functional>

namespace glovebox {

namespace {

constexpr auto qemuNamespace = "http://libvirt.org/schemas/domain/qemu/1.0";

class XmlBuilder {
public:
    using Attributes = std::initializer_list<std::pair<const char *, QString>>;

    XmlBuilder() : m_writer(&m_xml)
    {
        m_writer.setAutoFormatting(true);
        m_writer.setAutoFormattingIndent(2);
    }

    void group(const char *name, Attributes attributes, const std::function<void()> &children)
    {
        m_writer.writeStartElement(name);
        for (const auto &[key, value] : attributes)
            m_writer.writeAttribute(key, value);
        children();
        m_writer.writeEndElement();
    }

    void leaf(const char *name, Attributes attributes = {}, const QString &text = {})
    {
        group(name, attributes, [&] {
            if (!text.isEmpty())
                m_writer.writeCharacters(text);
        });
    }

    QString text() const { return m_xml.trimmed() + '\n'; }

private:
    QString m_xml;
    QXmlStreamWriter m_writer;
};

bool hasVirtioDrivers(const MachineSpec &spec)
{
    return !spec.hardware || spec.hardware->virtio;
}

void addBoot(XmlBuilder &xml, const MachineSpec &spec, const MachineFiles &files, const Firmware &firmware)
{
    if (!spec.hardware) {
        xml.leaf("kernel", {}, spec.kernel);
        xml.leaf("initrd", {}, spec.initrd);
        xml.leaf("cmdline", {}, spec.kernelArguments);
        return;
    }
    if (spec.hardware->uefi) {
        xml.leaf("loader", {{"readonly", "yes"}, {"type", "pflash"}}, firmware.uefiCode);
        xml.leaf("nvram", {{"template", firmware.uefiVariables}}, files.uefiVariables());
    }
    xml.leaf("boot", {{"dev", "hd"}});
}

void addProcessor(XmlBuilder &xml, const MachineSpec &spec, bool kvm)
{
    // Some systems use only a socket or two.
    const auto addTopology = [&] {
        if (spec.hardware)
            xml.leaf("topology", {{"sockets", "1"}, {"cores", QString::number(spec.cpus)}, {"threads", "1"}});
    };
    if (kvm) {
        xml.group("cpu", {{"mode", "host-passthrough"}}, [&] {
            addTopology();
            // Nested virtualisation would open much more of the host's kernel to the guest.
            for (const char *nesting : {"vmx", "svm"})
                xml.leaf("feature", {{"policy", "disable"}, {"name", nesting}});
        });
    } else if (spec.hardware) {
        // The first with x86-64-v2, which many systems need and QEMU's own model lacks.
        xml.group("cpu", {{"mode", "custom"}, {"check", "none"}}, [&] {
            xml.leaf("model", {{"fallback", "forbid"}}, "Nehalem");
            addTopology();
        });
    }
}

void addLifeCycle(XmlBuilder &xml, const MachineSpec &spec)
{
    xml.leaf("on_poweroff", {}, "destroy");
    xml.leaf("on_reboot", {}, spec.hardware ? "restart" : "destroy");
    xml.leaf("on_crash", {}, "destroy");
    if (!spec.hardware)
        return;
    // A desktop that is left alone would go to sleep.
    xml.group("pm", {}, [&] {
        for (const char *state : {"suspend-to-mem", "suspend-to-disk"})
            xml.leaf(state, {{"enabled", "no"}});
    });
}

void addDisk(XmlBuilder &xml, const MachineSpec &spec, const MachineFiles &files)
{
    xml.group("disk", {{"type", "file"}, {"device", "disk"}}, [&] {
        // The overlay is thrown away, so nothing is gained by waiting for the host's disk.
        xml.leaf("driver", {{"name", "qemu"}, {"type", "qcow2"}, {"cache", "unsafe"}, {"discard", "unmap"}});
        xml.leaf("source", {{"file", files.overlay()}});
        xml.group("backingStore", {{"type", "file"}}, [&] {
            xml.leaf("format", {{"type", "raw"}});
            xml.leaf("source", {{"file", spec.baseDisk}});
            xml.leaf("backingStore");
        });
        const bool virtio = hasVirtioDrivers(spec);
        xml.leaf("target", {{"dev", virtio ? "vda" : "sda"}, {"bus", virtio ? "virtio" : "sata"}});
    });
}

void addDevices(XmlBuilder &xml, const MachineSpec &spec, const MachineFiles &files)
{
    addDisk(xml, spec, files);
    xml.group("channel", {{"type", "unix"}}, [&] {
        xml.leaf("source", {{"mode", "bind"}, {"path", files.helperSocket()}});
        xml.leaf("target", {{"type", "virtio"}, {"name", "org.glovebox.helper"}});
    });
    // A socket, not a file, which the guest could grow without end.
    xml.group("serial", {{"type", "unix"}},
              [&] { xml.leaf("source", {{"mode", "bind"}, {"path", files.consoleSocket()}}); });
    xml.leaf("input", {{"type", "keyboard"}, {"bus", spec.hardware ? "ps2" : "virtio"}});
    xml.leaf("input", {{"type", "tablet"}, {"bus", spec.hardware ? "usb" : "virtio"}});
    xml.group("graphics", {{"type", "vnc"}}, [&] { xml.leaf("listen", {{"type", "none"}}); });
    xml.group("video", {}, [&] {
        const auto addResolution = [&] {
            xml.leaf("resolution",
                     {{"x", QString::number(spec.screen.width())}, {"y", QString::number(spec.screen.height())}});
        };
        // In KiB, and enough for the largest screen.
        if (spec.hardware)
            xml.group("model", {{"type", "vga"}, {"vram", "32768"}}, addResolution);
        else
            xml.group("model", {{"type", "virtio"}}, addResolution);
    });
    xml.group("rng", {{"model", "virtio"}}, [&] { xml.leaf("backend", {{"model", "builtin"}}); });
    xml.leaf("controller", {{"type", "usb"}, {"model", spec.hardware ? "qemu-xhci" : "none"}});
    xml.leaf("memballoon", {{"model", "none"}});
    xml.leaf("audio", {{"id", "1"}, {"type", "none"}});
}

QString optionValue(QString text)
{
    return text.replace(",", ",,");
}

JailPlan jailPlanOf(const MachineSpec &spec, const MachineFiles &files, const Emulator &emulator, bool kvm)
{
    JailPlan plan{.program = emulator.qemu,
                  .readable = {spec.kernel, spec.initrd, spec.baseDisk},
                  .writable = {files.overlay()},
                  .socket = files.networkSocket(),
                  .folderAlias = emulator.folderAlias};
    if (spec.awaitsState)
        plan.memoryFile = spec.memoryFile;
    else
        plan.writable += spec.memoryFile;
    if (kvm)
        plan.writable += "/dev/kvm";
    if (!spec.hardware)
        return plan;
    plan.readable = {spec.baseDisk, emulator.firmware.uefiCode};
    if (spec.hardware->uefi)
        plan.writable += files.uefiVariables();
    if (spec.hardware->tpm)
        plan.tpm = {emulator.firmware.swtpm, files.tpmState()};
    return plan;
}

/// What libvirt has no elements for: a card whose peer is a Unix socket, memory in a file of our choice, a state that
/// is not in libvirt's own format, and a TPM that the jail runs.
void addQemuArguments(XmlBuilder &xml, const MachineSpec &spec, const JailPlan &jail)
{
    const QString cardOptions = "netdev=gateway,bus=pcie.0,addr=0x10,romfile=";
    const QString memory = spec.memoryFile.isEmpty()
                               ? "memory-backend-ram"
                               : formatted("memory-backend-file,mem-path=%1,share=%2", optionValue(spec.memoryFile),
                                           spec.awaitsState ? "off" : "on");
    const QString card = hasVirtioDrivers(spec) ? formatted("virtio-net-pci,%1,host_mtu=%2", cardOptions, spec.mtu)
                                                : formatted("e1000,%1", cardOptions);
    QStringList arguments{"-netdev",  "stream,id=gateway,server=off,addr.type=fd,addr.str=JAIL_SOCKET",
                          "-device",  card,
                          "-object",  formatted("%1,id=guest.ram,size=%2M", memory, spec.memory / MiB),
                          "-machine", "memory-backend=guest.ram"};
    if (spec.awaitsState)
        arguments += {"-incoming", "defer"};
    if (!jail.tpm.isEmpty()) {
        arguments += {"-chardev", "socket,id=swtpm,fd=JAIL_TPM", "-tpmdev", "emulator,id=tpm,chardev=swtpm",
                      "-device",  "tpm-tis,tpmdev=tpm"};
    }
    arguments += jail.arguments();
    xml.group("qemu:commandline", {{"xmlns:qemu", qemuNamespace}}, [&] {
        for (const QString &argument : std::as_const(arguments))
            xml.leaf("qemu:arg", {{"value", argument}});
    });
}

} // namespace

QString domainXml(const MachineSpec &spec, const MachineFiles &files, const Emulator &emulator, bool kvm)
{
    XmlBuilder xml;
    xml.group("domain", {{"type", kvm ? "kvm" : "qemu"}}, [&] {
        xml.leaf("name", {}, spec.name);
        xml.leaf("memory", {{"unit", "MiB"}}, QString::number(spec.memory / MiB));
        xml.leaf("vcpu", {}, QString::number(spec.cpus));
        xml.group("os", {}, [&] {
            xml.leaf("type", {{"arch", "x86_64"}, {"machine", "q35"}}, "hvm");
            addBoot(xml, spec, files, emulator.firmware);
        });
        xml.group("features", {}, [&] {
            xml.leaf("acpi");
            xml.leaf("apic");
            // With the host's CPU, a guest would get its performance counters too.
            if (kvm)
                xml.leaf("pmu", {{"state", "off"}});
            // Else the guest would also see a VMware mouse, and QEMU might send the pointer there.
            xml.leaf("vmport", {{"state", "off"}});
        });
        addProcessor(xml, spec, kvm);
        xml.leaf("clock", {{"offset", "utc"}});
        addLifeCycle(xml, spec);
        xml.group("devices", {}, [&] {
            xml.leaf("emulator", {}, emulator.jail);
            addDevices(xml, spec, files);
        });
        addQemuArguments(xml, spec, jailPlanOf(spec, files, emulator, kvm));
        // With this capability, libvirt asks QEMU about each of some 300 CPU features in turn at every start.
        xml.group("qemu:capabilities", {{"xmlns:qemu", qemuNamespace}},
                  [&] { xml.leaf("qemu:del", {{"capability", "cpu-unavailable-features"}}); });
    });
    return xml.text();
}

} // namespace glovebox
