<?xml version="1.0" encoding="UTF-8"?>
<openbox_menu xmlns="http://openbox.org/3.4/menu">
  <menu id="root-menu" label="Programs">
    <item label="Firefox"><action name="Execute"><command>firefox-esr</command></action></item>
    <item label="Terminal"><action name="Execute"><command>xterm</command></action></item>
    <item label="Text Editor"><action name="Execute"><command>mousepad</command></action></item>
    <item label="Files"><action name="Execute"><command>pcmanfm</command></action></item>
  </menu>
</openbox_menu>
