// The choice of a term, for an order or for an extension, each with its whole cost.
import { Text } from "@mantine/core";
import type { Tenant } from "../../api/clients";
import { costOfTerm, type Rented } from "../../billing/costs";
import { TERM_NAMES, TERM_NOTES, type Term } from "../../billing/terms";
import { formatExactMoney, formatMoney } from "../../format/money";
import { Choices } from "./Choices";

interface Props {
  prices: Tenant<"TermPrice">[];
  rented: Rented;
  /** When the term would begin. */
  from: number;
  currency: string;
  value: Term;
  onChange: (term: Term) => void;
}

export function TermChoices({ prices, rented, from, currency, value, onChange }: Props) {
  return (
    <Choices
      size="narrow"
      label="Term"
      value={value}
      onChange={(term) => onChange(term as Term)}
      choices={prices.map((price) => ({
        value: price.term,
        card: (
          <>
            <Text fw={600}>{TERM_NAMES[price.term]}</Text>
            <Text size="xs" c="dimmed" mt={2}>
              {formatExactMoney(price.price_per_gpu_hour, currency)} per GPU-hour
            </Text>
            <Text size="xs" c="dimmed">
              {TERM_NOTES[price.term] ??
                `${formatMoney(costOfTerm(price, rented, from), currency)} in all`}
            </Text>
          </>
        ),
      }))}
    />
  );
}
