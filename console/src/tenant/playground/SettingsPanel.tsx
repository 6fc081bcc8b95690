// Chooses the model that a chat is with, and how it is asked.
import { NativeSelect, SimpleGrid, Stack, Textarea, TextInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import type { Tenant } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { formatExactMoney } from "../../format/money";
import { usePlaces } from "../organisation/place";
import type { Settings } from "./settings";

type Offer = Tenant<"ModelOffer">;

interface Props {
  form: UseFormReturnType<Settings>;
  offers: Offer[];
  offer: Offer;
  onChoose: (model: string) => void;
}

function describePrices({ dedicated, price_per_million: prices, currency }: Offer): string {
  if (dedicated) return "Your dedicated endpoint. Its tokens are free.";
  const price = (amount: string) => formatExactMoney(amount, currency);
  return `${price(prices.input)} for a million input tokens, and ${price(prices.output)} for output.`;
}

export function SettingsPanel({ form, offers, offer, onChoose }: Props) {
  const { projects, projectOf } = usePlaces();
  return (
    <Panel title="Settings">
      <Stack>
        <NativeSelect
          label="Model"
          description={describePrices(offer)}
          data={offers.map(({ name }) => name)}
          value={offer.name}
          onChange={({ target }) => onChoose(target.value)}
        />
        {projects.length > 1 && (
          <NativeSelect
            label="Project"
            description="It pays for the tokens."
            data={projects}
            {...form.getInputProps("project")}
            value={projectOf(form.values)}
          />
        )}
        <Textarea
          label="System prompt"
          rows={5}
          resize="vertical"
          autoComplete="off"
          {...form.getInputProps("system")}
        />
        <SimpleGrid cols={2}>
          <TextInput
            label="Temperature"
            placeholder="Model’s own"
            inputMode="decimal"
            autoComplete="off"
            {...form.getInputProps("temperature")}
          />
          <TextInput
            label="Max tokens"
            placeholder={String(offer.default_output_tokens)}
            inputMode="numeric"
            autoComplete="off"
            {...form.getInputProps("max_tokens")}
          />
        </SimpleGrid>
      </Stack>
    </Panel>
  );
}
