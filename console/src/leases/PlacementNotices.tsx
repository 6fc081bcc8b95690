// What a lease is waiting for, and the notice that it has been given.
import { Alert } from "@mantine/core";
import { CalendarClock, Hourglass, RotateCcw, TriangleAlert, Wrench } from "lucide-react";
import { sentence } from "../api/problem";
import { When } from "../display/When";
import { formatExactTime, formatTime } from "../format/time";
import { isBooked, noticeOf, type Lease } from "./lease";

function Queued({ lease: { queue } }: { lease: Lease }) {
  if (!queue) return null;
  return (
    <Alert
      color="blue"
      role="status"
      icon={<Hourglass size={18} />}
      title={`Number ${queue.position} in the queue`}
    >
      It starts by itself when there is room, and is not billed meanwhile. If there is none by{" "}
      {formatTime(queue.until)} (<When time={queue.until} />
      ), it leaves the queue.
    </Alert>
  );
}

function Booked({ lease }: { lease: Lease }) {
  const { booking } = lease;
  if (!booking || !isBooked(lease)) return null;
  if (booking.risk) {
    return (
      <Alert color="yellow" icon={<TriangleAlert size={18} />} title="This reservation is at risk">
        {sentence(booking.risk)} It is due to start on {formatTime(booking.starts_at)}, and moves to
        other GPUs if any come free. While it is at risk, it is free to cancel.
      </Alert>
    );
  }
  return (
    <Alert
      color="blue"
      role="status"
      icon={<CalendarClock size={18} />}
      title={`Reserved from ${formatTime(booking.starts_at)}`}
    >
      Its GPUs are set aside, and it starts by itself (<When time={booking.starts_at} />
      ).
    </Alert>
  );
}

function Interrupted({ lease }: { lease: Lease }) {
  const notice = noticeOf(lease);
  if (!notice) return null;
  const at = formatExactTime(notice.at);
  if (notice.cause === "reboot") {
    return (
      <Alert
        color="yellow"
        icon={<RotateCcw size={18} />}
        title={`A reboot will restart it on ${at}`}
      >
        {sentence(notice.detail)}
      </Alert>
    );
  }
  return notice.cause === "reclaimed" ? (
    <Alert color="red" icon={<TriangleAlert size={18} />} title={`It will be terminated on ${at}`}>
      Its GPUs are needed for another order. Its disk is wiped then, so copy out what you need now.
    </Alert>
  ) : (
    <Alert color="yellow" icon={<Wrench size={18} />} title={`Maintenance will stop it on ${at}`}>
      {sentence(notice.detail)}
    </Alert>
  );
}

export function PlacementNotices({ lease }: { lease: Lease }) {
  return (
    <>
      <Interrupted lease={lease} />
      <Queued lease={lease} />
      <Booked lease={lease} />
    </>
  );
}
