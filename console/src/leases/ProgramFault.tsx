// The latest GPU error that a lease's own program caused.
import { Alert, Text } from "@mantine/core";
import { Bug } from "lucide-react";
import { sentence } from "../api/problem";
import { Mono } from "../display/Copy";
import { formatExactTime } from "../format/time";
import { isEnding, type Lease } from "./lease";

export function ProgramFault({ lease }: { lease: Lease }) {
  const fault = lease.care.program_fault;
  if (!fault || isEnding(lease)) return null;
  return (
    <Alert
      color="gray"
      role="status"
      icon={<Bug size={18} />}
      title="A program in this pod caused a GPU error"
    >
      <Text>{sentence(fault.detail)}</Text>
      <Text mt={4}>
        <time dateTime={fault.at}>{formatExactTime(fault.at)}</time>, on <Mono>{fault.gpu}</Mono>.
        This is not a fault of the GPU, and changes no bill.
      </Text>
    </Alert>
  );
}
