// The command that joins a supplier's host to the market, in the dialog that made it.
import { Text } from "@mantine/core";
import { Mono } from "../../display/Copy";
import { ShownOnce } from "../../display/ShownOnce";

export function JoinCommand({ command, close }: { command: string; close: () => void }) {
  return (
    <ShownOnce secret={command} what="join command" close={close}>
      <Text>
        Run it on the host within a day. The host needs its GPU driver and the Sublet package first,
        and <Mono>sublet doctor</Mono> says whether it is ready. Verification starts by itself once
        it has joined.
      </Text>
    </ShownOnce>
  );
}
