// The prices, window and notice that a node is listed on, beside what the market suggests.
import { Alert, Button, NativeSelect, SimpleGrid, Text } from "@mantine/core";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { formatExactMoney } from "../../format/money";
import { formatSpan, secondsOf } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { orNull, positiveAmount, unlessEmpty } from "../../forms/rules";
import { CLASS_OPTIONS } from "../../leases/isolation";
import { sent, TimeField, typed } from "../TimeField";
import { describeRange } from "./Prices";
import { useMarketTerms, usePriceGuides, type SuppliedNode } from "./queries";

type Guide = Tenant<"PriceGuide">;

const NOTICES = ["1h", "6h", "1d", "3d", "7d"];

function wordsOf(model: string): string[] {
  return model.toLowerCase().split(/[\s-]+/);
}

/** A guide has a short name, such as `H100`. Of those that fit, the longest is the closest. */
function guideFor(model: string, guides: Guide[]): Guide | undefined {
  const words = wordsOf(model);
  return guides
    .filter(({ gpu_model }) => wordsOf(gpu_model).every((word) => words.includes(word)))
    .sort((a, b) => b.gpu_model.length - a.gpu_model.length)[0];
}

function Suggestion({ node, onTake }: { node: SuppliedNode; onTake: (guide: Guide) => void }) {
  const { currency } = useStorefront();
  const model = node.verification.measured?.gpu_model ?? node.claimed.gpu_model ?? "";
  const guides = usePriceGuides().data;
  const guide = guides && guideFor(model, guides);
  if (!guide) return guides && <Text c="dimmed">The market has no prices for this model yet.</Text>;
  const range = describeRange(guide, currency);
  return (
    <Alert color="gray" role="note" py="sm">
      <Text mb="xs">
        For {guide.gpu_model}, the market suggests{" "}
        <b>{formatExactMoney(guide.suggested_price, currency)}</b>, with a floor of{" "}
        <b>{formatExactMoney(guide.suggested_floor, currency)}</b>.
        {range && ` Most listings ask ${range}.`}
      </Text>
      <Button variant="default" size="xs" onClick={() => onTake(guide)}>
        Use these prices
      </Button>
    </Alert>
  );
}

function NoticeField({ value, ...input }: { value?: string; onChange: () => void }) {
  const least = useMarketTerms().data?.least_notice;
  const longer = NOTICES.filter((span) => secondsOf(span) > secondsOf(least ?? "0s"));
  const spans = [...new Set([...longer, value || ""])].filter(Boolean);
  return (
    <NativeSelect
      label="Notice"
      description="The warning that leases get if you withdraw it."
      data={[
        { value: "", label: `The least allowed${least ? `: ${formatSpan(least)}` : ""}` },
        ...spans
          .sort((a, b) => secondsOf(a) - secondsOf(b))
          .map((span) => ({ value: span, label: formatSpan(span) })),
      ]}
      value={value}
      {...input}
    />
  );
}

export function ListingForm({ node }: { node: SuppliedNode }) {
  const { id, name, listing } = node;
  const shown = (time?: string | null) => (time ? typed(Date.parse(time)) : "");
  const price = unlessEmpty(positiveAmount);
  return (
    <FormButton
      variant={listing ? "default" : "filled"}
      size="xs"
      label={listing ? "Change listing" : "List for sale"}
      title={`The listing of ${name}`}
      dialogSize="lg"
      submitLabel={listing ? "Save" : "List"}
      done={() => `${name} is listed.`}
      form={{
        initialValues: {
          price_per_gpu_hour: listing?.price_per_gpu_hour ?? "",
          floor: listing?.floor ?? "",
          isolation: listing?.isolation ?? "dedicated",
          notice: listing?.notice ?? "",
          available_from: shown(listing?.available_from),
          available_until: shown(listing?.available_until),
        },
        validate: {
          price_per_gpu_hour: (text, { floor }) =>
            (text + floor).trim() ? price(text) : "Enter a price, a floor or both.",
          floor: price,
        },
        submit: (values) =>
          call(
            tenantApi.PUT("/v1/supplied-nodes/{id}/listing", {
              params: { path: { id } },
              body: {
                price_per_gpu_hour: orNull(values.price_per_gpu_hour),
                floor: orNull(values.floor),
                isolation: values.isolation,
                notice: orNull(values.notice),
                available_from: sent(values.available_from),
                available_until: sent(values.available_until),
              },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <Suggestion
            node={node}
            onTake={({ suggested_price, suggested_floor }) =>
              form.setValues({ price_per_gpu_hour: suggested_price, floor: suggested_floor })
            }
          />
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <MoneyInput
              data-autofocus
              label="Price per GPU-hour"
              description="On demand. Empty sells it only by auction."
              {...form.getInputProps("price_per_gpu_hour")}
            />
            <MoneyInput
              label="Floor per GPU-hour"
              description="The least bid. Empty holds no auction."
              {...form.getInputProps("floor")}
            />
            <TimeField
              label="Available from"
              description="Empty means now."
              {...form.getInputProps("available_from")}
            />
            <TimeField
              label="Available until"
              description="Leases stop then."
              {...form.getInputProps("available_until")}
            />
            <NoticeField {...form.getInputProps("notice")} />
            <NativeSelect
              label="Isolation"
              description="All but Dedicated sell shares of a GPU."
              data={CLASS_OPTIONS}
              {...form.getInputProps("isolation")}
            />
          </SimpleGrid>
        </>
      )}
    </FormButton>
  );
}
