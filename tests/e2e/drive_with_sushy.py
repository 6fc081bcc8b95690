"""Drives the simulated BMC at the URL with OpenStack's Redfish client, and prints what it sees."""
import sys

import sushy
import urllib3

urllib3.disable_warnings()
login = sushy.auth.SessionAuth("admin", "first password")
root = sushy.Sushy(sys.argv[1], auth=login, verify=False)
system = root.get_system()
seen = [system.power_state.value]


def reset(kind):
    system.reset_system(kind)
    system.refresh()
    seen.append(system.power_state.value)


system.bios.set_attribute("SecureBoot", "Enabled")
system.set_system_boot_options(sushy.BootSource.PXE, sushy.BootSourceOverrideEnabled.CONTINUOUS)
reset(sushy.ResetType.ON)
seen.append(system.boot.target.value)
drive = system.managers[0].virtual_media.get_members()[0]
for change in (lambda: drive.insert_media("http://127.0.0.1/boot.iso"), drive.eject_media):
    try:
        change()
    except sushy.exceptions.BadRequestError as error:
        # As HPE's does, just after a change of power.
        assert "InvalidOperationForSystemState" in str(error)
        change()
    drive.refresh()
    seen.append(drive.inserted)
seen.append(system.bios.attributes["SecureBoot"])
reset(sushy.ResetType.FORCE_OFF)
print(*seen)
