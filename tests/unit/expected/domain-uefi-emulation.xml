<domain type="qemu">
  <name>abcd2345</name>
  <memory unit="MiB">2048</memory>
  <vcpu>2</vcpu>
  <os>
    <type arch="x86_64" machine="q35">hvm</type>
    <loader readonly="yes" type="pflash">/ovmf/code</loader>
    <nvram template="/ovmf/variables">/machines/vm-abcd2345/uefi-variables</nvram>
    <boot dev="hd"/>
  </os>
  <features>
    <acpi/>
    <apic/>
    <vmport state="off"/>
  </features>
  <cpu mode="custom" check="none">
    <model fallback="forbid">Nehalem</model>
    <topology sockets="1" cores="2" threads="1"/>
  </cpu>
  <clock offset="utc"/>
  <on_poweroff>destroy</on_poweroff>
  <on_reboot>restart</on_reboot>
  <on_crash>destroy</on_crash>
  <pm>
    <suspend-to-mem enabled="no"/>
    <suspend-to-disk enabled="no"/>
  </pm>
  <devices>
    <emulator>/machines/jail</emulator>
    <disk type="file" device="disk">
      <driver name="qemu" type="qcow2" cache="unsafe" discard="unmap"/>
      <source file="/machines/vm-abcd2345/overlay.qcow2"/>
      <backingStore type="file">
        <format type="raw"/>
        <source file="/images/&lt;&quot;odd&quot;&gt; &amp; disk"/>
        <backingStore/>
      </backingStore>
      <target dev="sda" bus="sata"/>
    </disk>
    <channel type="unix">
      <source mode="bind" path="/machines/vm-abcd2345/helper.sock"/>
      <target type="virtio" name="org.glovebox.helper"/>
    </channel>
    <serial type="unix">
      <source mode="bind" path="/machines/vm-abcd2345/console.sock"/>
    </serial>
    <input type="keyboard" bus="ps2"/>
    <input type="tablet" bus="usb"/>
    <graphics type="vnc">
      <listen type="none"/>
    </graphics>
    <video>
      <model type="vga" vram="32768">
        <resolution x="1280" y="800"/>
      </model>
    </video>
    <rng model="virtio">
      <backend model="builtin"/>
    </rng>
    <controller type="usb" model="qemu-xhci"/>
    <memballoon model="none"/>
    <audio id="1" type="none"/>
  </devices>
  <qemu:commandline xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0">
    <qemu:arg value="-netdev"/>
    <qemu:arg value="stream,id=gateway,server=off,addr.type=fd,addr.str=JAIL_SOCKET"/>
    <qemu:arg value="-device"/>
    <qemu:arg value="e1000,netdev=gateway,bus=pcie.0,addr=0x10,romfile="/>
    <qemu:arg value="-object"/>
    <qemu:arg value="memory-backend-ram,id=guest.ram,size=2048M"/>
    <qemu:arg value="-machine"/>
    <qemu:arg value="memory-backend=guest.ram"/>
    <qemu:arg value="-chardev"/>
    <qemu:arg value="socket,id=swtpm,fd=JAIL_TPM"/>
    <qemu:arg value="-tpmdev"/>
    <qemu:arg value="emulator,id=tpm,chardev=swtpm"/>
    <qemu:arg value="-device"/>
    <qemu:arg value="tpm-tis,tpmdev=tpm"/>
    <qemu:arg value="-jail-run"/>
    <qemu:arg value="/bin/qemu"/>
    <qemu:arg value="-jail-read"/>
    <qemu:arg value="/images/&lt;&quot;odd&quot;&gt; &amp; disk"/>
    <qemu:arg value="-jail-read"/>
    <qemu:arg value="/ovmf/code"/>
    <qemu:arg value="-jail-write"/>
    <qemu:arg value="/machines/vm-abcd2345/overlay.qcow2"/>
    <qemu:arg value="-jail-write"/>
    <qemu:arg value="/machines/vm-abcd2345/uefi-variables"/>
    <qemu:arg value="-jail-connect"/>
    <qemu:arg value="/machines/vm-abcd2345/network.sock"/>
    <qemu:arg value="-jail-tpm"/>
    <qemu:arg value="/bin/swtpm"/>
    <qemu:arg value="-jail-tpm"/>
    <qemu:arg value="/machines/vm-abcd2345/tpm"/>
  </qemu:commandline>
  <qemu:capabilities xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0">
    <qemu:del capability="cpu-unavailable-features"/>
  </qemu:capabilities>
</domain>
