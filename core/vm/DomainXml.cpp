#include "vm/DomainXml.h"

#include "base/Units.h"

#include <QXmlStreamWriter>

#include <functional>

namespace glovebox {

namespace {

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
        xml.leaf("target", {{"dev", "vda"}, {"bus", "virtio"}});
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
    xml.leaf("input", {{"type", "keyboard"}, {"bus", "virtio"}});
    xml.leaf("input", {{"type", "tablet"}, {"bus", "virtio"}});
    xml.group("graphics", {{"type", "vnc"}}, [&] { xml.leaf("listen", {{"type", "none"}}); });
    xml.group("video", {}, [&] {
        xml.group("model", {{"type", "virtio"}}, [&] {
            xml.leaf("resolution",
                     {{"x", QString::number(spec.screen.width())}, {"y", QString::number(spec.screen.height())}});
        });
    });
    xml.group("rng", {{"model", "virtio"}}, [&] { xml.leaf("backend", {{"model", "builtin"}}); });
    xml.leaf("controller", {{"type", "usb"}, {"model", "none"}});
    xml.leaf("memballoon", {{"model", "none"}});
    xml.leaf("audio", {{"id", "1"}, {"type", "none"}});
}

/// libvirt has no element for a card whose peer is a Unix socket.
void addNetworkCard(XmlBuilder &xml, const MachineSpec &spec, const MachineFiles &files)
{
    const QStringList arguments{
        "-netdev", "stream,id=gateway,server=off,addr.type=unix,addr.path=" + files.networkSocket().replace(",", ",,"),
        "-device", formatted("virtio-net-pci,netdev=gateway,bus=pcie.0,addr=0x10,romfile=,host_mtu=%1", spec.mtu)};
    xml.group("qemu:commandline", {{"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"}}, [&] {
        for (const QString &argument : arguments)
            xml.leaf("qemu:arg", {{"value", argument}});
    });
}

} // namespace

QString domainXml(const MachineSpec &spec, const MachineFiles &files, bool kvm)
{
    XmlBuilder xml;
    xml.group("domain", {{"type", kvm ? "kvm" : "qemu"}}, [&] {
        xml.leaf("name", {}, spec.name);
        xml.leaf("memory", {{"unit", "KiB"}}, QString::number(spec.memory / KiB));
        xml.leaf("vcpu", {}, QString::number(spec.cpus));
        xml.group("os", {}, [&] {
            xml.leaf("type", {{"arch", "x86_64"}, {"machine", "q35"}}, "hvm");
            xml.leaf("kernel", {}, spec.kernel);
            xml.leaf("initrd", {}, spec.initrd);
            xml.leaf("cmdline", {}, spec.kernelArguments);
        });
        xml.group("features", {}, [&] {
            xml.leaf("acpi");
            xml.leaf("apic");
            // Else the guest would also see a VMware mouse, and QEMU might send the pointer there.
            xml.leaf("vmport", {{"state", "off"}});
        });
        if (kvm)
            xml.leaf("cpu", {{"mode", "host-passthrough"}});
        xml.leaf("clock", {{"offset", "utc"}});
        for (const char *event : {"on_poweroff", "on_reboot", "on_crash"})
            xml.leaf(event, {}, "destroy");
        xml.group("devices", {}, [&] { addDevices(xml, spec, files); });
        addNetworkCard(xml, spec, files);
    });
    return xml.text();
}

} // namespace glovebox
