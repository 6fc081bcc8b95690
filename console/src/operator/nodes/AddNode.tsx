// Makes a join token, shows the command that uses it, and watches for the node.
import {
  Alert,
  Button,
  Group,
  Loader,
  NativeSelect,
  Stack,
  Text,
  TextInput,
  type ButtonProps,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Plus } from "lucide-react";
import { useState } from "react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { CopyBlock, Mono } from "../../display/Copy";
import { plural } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { orNull } from "../../forms/rules";
import { useApiForm } from "../../forms/useApiForm";
import { NodeLink } from "../links";
import { newestNodesQuery } from "../queries";

const WATCH_MS = 2000;
const NEWEST = newestNodesQuery(10);
const LIVES = [
  { value: "1h", label: "1 hour" },
  { value: "1d", label: "1 day" },
  { value: "7d", label: "7 days" },
  { value: "30d", label: "30 days" },
];

interface Joining extends Operator<"JoinToken"> {
  name: string | null;
  /** The newest node when the token was made. Ids sort by time of creation. */
  newerThan: string;
}

function Arrival({ name, newerThan }: Joining) {
  const nodes = useQuery({ ...NEWEST, refetchInterval: WATCH_MS });
  const node = nodes.data?.find((node) => node.id > newerThan && (!name || node.name === name));
  if (!node?.online || node.gpus.length === 0) {
    return (
      <Alert role="status" color="gray" icon={<Loader size={16} />}>
        {node
          ? `${node.name} has joined. Waiting for its agent to report its GPUs…`
          : "Waiting for the node to join…"}
      </Alert>
    );
  }
  return (
    <Alert role="status" color={node.on_sale ? "green" : "yellow"} icon={<CircleCheck size={18} />}>
      <NodeLink id={node.id} name={node.name} inline /> has joined with{" "}
      {plural(node.gpus.length, "GPU")}.{" "}
      {node.on_sale
        ? "It is on sale."
        : sentence(`It is off sale: ${node.off_sale_reasons.join("; ")}`)}
    </Alert>
  );
}

function Join({ close }: { close: () => void }) {
  const [joining, setJoining] = useState<Joining | null>(null);
  const form = useApiForm({
    initialValues: { name: "", expires_in: "1d" },
    async submit(values): Promise<Joining> {
      const [newest] = await NEWEST.queryFn();
      const body = { ...values, name: orNull(values.name) };
      const token = await call(operatorApi.POST("/operator/v1/join-tokens", { body }));
      return { ...token, name: body.name, newerThan: newest?.id ?? "" };
    },
    onDone: setJoining,
  });

  if (!joining) {
    return (
      <Form form={form} submitLabel="Make the join command" onCancel={close}>
        <Text>
          Install NVIDIA’s driver and the Sublet package on the GPU host first. There,{" "}
          <Mono>sublet doctor</Mono> says whether it is ready.
        </Text>
        <TextInput
          label="Node name"
          description="Optional. Its host name is used otherwise."
          placeholder="gpu-1"
          data-autofocus
          {...form.getInputProps("name")}
        />
        <NativeSelect
          label="The command works for"
          data={LIVES}
          {...form.getInputProps("expires_in")}
        />
      </Form>
    );
  }
  return (
    <Stack>
      <Text>
        Run this on the GPU host. It works once, until {formatTime(joining.expires_at)}, and is not
        shown again.
      </Text>
      <CopyBlock
        what="join command"
        value={`sudo sublet agent --join ${joining.token} --only-join && sudo systemctl enable --now sublet-agent`}
      />
      <Arrival {...joining} />
      <Group justify="flex-end">
        <Button variant="default" onClick={close}>
          Done
        </Button>
      </Group>
    </Stack>
  );
}

export function AddNode(button: ButtonProps) {
  if (!useCan()("administer_cloud")) return null;
  return (
    <DialogButton
      label="Add node"
      title="Add a node"
      dialogSize="lg"
      leftSection={<Plus size={16} />}
      {...button}
    >
      {(close) => <Join close={close} />}
    </DialogButton>
  );
}
