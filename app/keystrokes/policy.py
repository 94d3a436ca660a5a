"""When typing may stand in for the second factor: one app's choices, and the verdict under them."""

from dataclasses import dataclass
from typing import Literal

from app.keystrokes.decision import StepUpReason
from app.keystrokes.devices import Devices

DAY_S = 24 * 3600

Mode = Literal["enforce", "shadow"]
OnUnknownDevice = Literal["ask", "score"]


@dataclass(frozen=True)
class Policy:
    """By default, the factor is skipped only on a device that it confirmed in the last 30 days."""

    mode: Mode = "enforce"
    unknown_device: OnUnknownDevice = "ask"
    factor_days: float | None = 30
    false_accept_rate: float | None = 0.1
    spot_check_rate: float = 0

    def factor_due(self, devices: Devices, device_id: str | None, now: float) -> bool:
        if devices.run_of(device_id).factor_failed:
            return True
        if self.factor_days is None or not (device := devices.find(device_id)):
            return False
        return now - device.confirmed_at >= self.factor_days * DAY_S

    def hold(
        self, devices: Devices, device_id: str | None, now: float, lot: float
    ) -> StepUpReason | None:
        """Why this login needs the factor whatever its score. `lot` is uniform in [0, 1).

        Lots are drawn for rejects too, so that spot checks are a fair sample of all logins.
        """
        if self.unknown_device == "ask" and devices.is_unknown(device_id):
            return "unknown_device"
        if self.factor_due(devices, device_id, now):
            return "factor_due"
        if self.mode == "shadow":
            return "shadow"
        return "spot_check" if lot < self.spot_check_rate else None
