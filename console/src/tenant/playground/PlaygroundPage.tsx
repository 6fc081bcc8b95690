// A chat with a model, to try it.
import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useForm } from "@mantine/form";
import { BrainCircuit, SendHorizontal, Square } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { Tenant } from "../../api/clients";
import { Columns, Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { usePlaces } from "../organisation/place";
import { useModelOffers } from "../queries";
import { Refusal } from "./Refusal";
import { NO_SETTINGS, samplingOf, SETTING_RULES } from "./settings";
import { SettingsPanel } from "./SettingsPanel";
import { Transcript } from "./Transcript";
import { useChat } from "./useChat";

type Offer = Tenant<"ModelOffer">;

function Playground({ offers, usual }: { offers: Offer[]; usual: Offer }) {
  const [{ model }, choose] = useFilters({ model: "" });
  const offer = offers.find(({ name }) => name === model) ?? usual;
  const form = useForm({ initialValues: NO_SETTINGS, validate: SETTING_RULES });
  const { projectOf } = usePlaces();
  const chat = useChat();
  const [prompt, setPrompt] = useState("");

  async function send() {
    if (chat.busy || !prompt.trim()) return;
    const [wrong] = Object.keys(form.validate().errors);
    if (wrong) return form.getInputNode(wrong)?.focus();
    const { values } = form;
    const asking = { offer, project: projectOf(values), system: values.system };
    setPrompt("");
    const wasTaken = await chat.ask(prompt, { ...asking, ...samplingOf(values) });
    if (!wasTaken) setPrompt((since) => (since ? `${prompt}\n${since}` : prompt));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void send();
  }

  return (
    <Columns
      aside={<SettingsPanel {...{ form, offers, offer }} onChoose={(model) => choose({ model })} />}
    >
      <Panel
        flush
        title="Chat"
        actions={
          <Button variant="default" size="xs" onClick={chat.clear}>
            Clear
          </Button>
        }
      >
        <Transcript turns={chat.turns} />
        <Stack p="md" gap="xs">
          {chat.failure !== null && <Refusal error={chat.failure} />}
          <Textarea
            aria-label="Message"
            placeholder={`Ask ${offer.name}`}
            rows={3}
            resize="vertical"
            autoComplete="off"
            value={prompt}
            onChange={({ target }) => setPrompt(target.value)}
            onKeyDown={onKeyDown}
          />
          <Group justify="space-between" wrap="nowrap">
            <Text size="xs" c="dimmed">
              Enter sends. Shift and Enter begin a new line.
            </Text>
            {/* One button is both, so that the keyboard's focus stays on it. */}
            <Button
              flex="none"
              variant={chat.busy ? "default" : "filled"}
              leftSection={chat.busy ? <Square size={14} /> : <SendHorizontal size={16} />}
              onClick={chat.busy ? chat.stop : () => void send()}
            >
              {chat.busy ? "Stop" : "Send"}
            </Button>
          </Group>
        </Stack>
      </Panel>
    </Columns>
  );
}

export default function PlaygroundPage() {
  return (
    <Page title="Playground" description="Try a model. Tokens cost what they do through the API.">
      <Loaded query={useModelOffers()} rows={6}>
        {(offers) =>
          offers[0] ? (
            <Playground offers={offers} usual={offers[0]} />
          ) : (
            <Panel>
              <Empty icon={BrainCircuit} title="No models are on sale yet" />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
