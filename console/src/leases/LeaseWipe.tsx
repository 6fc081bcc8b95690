// A lease's wipe receipt, once it is being given back.
import { WipeReceipt } from "../storage/WipeReceipt";
import { isEnding, isFinal, type Lease } from "./lease";

export function LeaseWipe({ lease }: { lease: Lease }) {
  return isEnding(lease) && <WipeReceipt subject={lease.id} underWay={!isFinal(lease)} />;
}
