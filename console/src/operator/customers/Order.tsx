// Orders a lease for a customer, at its prices and from its credit.
import { Checkbox, NativeSelect, SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Tag } from "lucide-react";
import { useLocation } from "wouter";
import { call, everyPage, operatorApi, type Operator } from "../../api/clients";
import { costHeld, costPerHour } from "../../billing/costs";
import { waysToRent } from "../../billing/prices";
import { isFixedTerm, TERM_NAMES, type Term } from "../../billing/terms";
import { Empty, Loaded } from "../../display/states";
import { useNow } from "../../display/When";
import { formatExactMoney, formatMoney } from "../../format/money";
import { formatGpus } from "../../format/quantity";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { orNull, wholeNumber } from "../../forms/rules";
import { announce } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { ImageSelect } from "../../images/ImageSelect";
import { isShare } from "../../leases/isolation";
import { isMachine } from "../../leases/products";
import { futureTime } from "../controls/rules";
import { describeStock } from "../offers/stock";
import { useTemplates } from "../queries";
import { pathOf, type Customer } from "./customer";
import { ONE_NODE_NOW, OrderPeriod, OrderPlacement, placementOf } from "./OrderPlacement";

type Offer = Operator<"Offer">;

/** The fields that choosing an offer fills in: the least of it, on its shortest term. */
function leastOf(offer: Offer) {
  return {
    offer: offer.id,
    gpus: String(offer.sizes[0]?.gpus ?? offer.gpu_counts[0] ?? offer.lot),
    term: waysToRent(offer)[0]?.term ?? "on_demand",
  };
}

interface QuoteProps {
  offer: Offer;
  term: Term;
  gpusEach: number;
  placement: ReturnType<typeof placementOf>;
}

function Quote({ offer, term, gpusEach, placement }: QuoteProps) {
  const now = useNow();
  const gpus = gpusEach * placement.nodes;
  const price = waysToRent(offer).find((each) => each.term === term);
  if (!price || !(gpus > 0 && gpus < 1e9)) return null;
  const { currency, setup_fee } = offer;
  const rented = { gpus, extrasPerHour: "0" };
  return (
    <Text role="status">
      The GPUs cost <b>{formatExactMoney(costPerHour(price, rented), currency)} an hour</b> before
      tax.
      {(isFixedTerm(term) || placement.ends_at) &&
        ` The term’s ${formatMoney(costHeld(price, rented, placement, now), currency)} is held from their credit.`}
      {offer.meters.length > 0 && " The offer’s meters are extra."}
      {setup_fee &&
        ` Their first order also pays ${formatMoney(setup_fee.amount, currency)} for setup.`}
    </Text>
  );
}

interface FormProps {
  customer: Customer;
  offers: Offer[];
  first: Offer;
  projects: Operator<"Budget">[];
  close: () => void;
}

function OrderForm({ customer, offers, first, projects, close }: FormProps) {
  const [, navigate] = useLocation();
  const templates = useTemplates().data ?? [];
  const offerNamed = (name: string) => offers.find(({ id }) => id === name) ?? first;
  const isWhole = (name: string) => !isShare(offerNamed(name).isolation);
  const form = useApiForm({
    initialValues: {
      ...leastOf(first),
      ...ONE_NODE_NOW,
      auto_renew: false,
      template: "",
      image: "",
      name: "",
      project: projects[0]?.project ?? "",
      ssh_public_key: "",
      without_ssh_key: false,
    },
    validate: {
      gpus: (text, { offer }) => (isWhole(offer) ? wholeNumber(text) : null),
      nodes: (text, { offer }) => (isWhole(offer) ? wholeNumber(text) : null),
      ends_at: (text, { term }) => (term === "reserved" ? futureTime(text) : null),
      image: (text, { template }) => (template ? null : required("Enter an image.")(text)),
    },
    submit: ({ template, image, ...typed }) =>
      call(
        operatorApi.POST("/operator/v1/organisations/{org}/leases", {
          ...pathOf(customer),
          body: {
            ...typed,
            ...placementOf(typed, isWhole(typed.offer)),
            ...(template ? { template } : { image: image.trim() }),
            gpus: Number(typed.gpus),
            auto_renew: typed.auto_renew && isFixedTerm(typed.term),
            name: orNull(typed.name),
            project: orNull(typed.project),
            ssh_public_key: orNull(typed.ssh_public_key),
          },
        }),
      ),
    onDone({ id, name }) {
      announce(`${name} was ordered for ${customer.name}.`);
      navigate(`/leases/${id}`);
    },
  });
  const { term, template, gpus } = form.values;
  const offer = offerNamed(form.values.offer);
  const whole = isWhole(offer.id);
  const counts = whole ? offer.gpu_counts : offer.sizes.map((size) => size.gpus);
  function chooseOffer(next: Offer) {
    // A pod's image is no machine's.
    const keepsImage = isMachine(next) === isMachine(offer);
    form.setValues({ ...leastOf(next), ...(!keepsImage && { template: "", image: "" }) });
  }
  return (
    <Form form={form} submitLabel="Order" onCancel={close}>
      <NativeSelect
        label="Offer"
        description={
          offer.discount && `Prices have their discount of ${offer.discount}% taken off.`
        }
        data={offers.map((each) => ({
          value: each.id,
          label: `${each.id} · ${each.gpu_model} · ${describeStock(each)} free`,
        }))}
        {...form.getInputProps("offer")}
        onChange={({ target }) => chooseOffer(offerNamed(target.value))}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {!whole || counts.length > 0 ? (
          <NativeSelect
            label={whole ? "GPUs" : "Share of one GPU"}
            data={counts.map((gpus) => ({ value: String(gpus), label: formatGpus(gpus) }))}
            {...form.getInputProps("gpus")}
          />
        ) : (
          <TextInput
            label="GPUs"
            inputMode="numeric"
            description={offer.lot > 1 && `In multiples of ${offer.lot}.`}
            {...form.getInputProps("gpus")}
          />
        )}
        <NativeSelect
          label="Term"
          data={waysToRent(offer).map(({ term, price_per_gpu_hour: price }) => ({
            value: term,
            label: `${TERM_NAMES[term]}, ${formatExactMoney(price, offer.currency)} per GPU-hour`,
          }))}
          {...form.getInputProps("term")}
        />
      </SimpleGrid>
      <OrderPeriod form={form} whole={whole} />
      {isFixedTerm(term) && (
        <Checkbox
          label="Renew automatically"
          {...form.getInputProps("auto_renew", { type: "checkbox" })}
        />
      )}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {isMachine(offer) ? (
          <ImageSelect
            among={({ org }) => !org || org === customer.id}
            {...form.getInputProps("image")}
          />
        ) : (
          <>
            <NativeSelect
              label="Template"
              data={[
                { value: "", label: "None: any image" },
                ...templates.map(({ id, name }) => ({ value: id, label: name })),
              ]}
              {...form.getInputProps("template")}
            />
            {!template && <TextInput label="Image" {...form.getInputProps("image")} />}
          </>
        )}
        <TextInput label="Name" description="Optional." {...form.getInputProps("name")} />
        <NativeSelect
          label="Project"
          data={projects.map(({ project, name }) => ({ value: project, label: name }))}
          {...form.getInputProps("project")}
        />
      </SimpleGrid>
      <Textarea
        label="SSH public key"
        description="Optional. The customer’s saved keys open it."
        rows={2}
        {...form.getInputProps("ssh_public_key")}
      />
      <Checkbox
        label="Order it even if they have no key"
        description={!isMachine(offer) && "They can still use the browser’s terminal."}
        {...form.getInputProps("without_ssh_key", { type: "checkbox" })}
      />
      <OrderPlacement form={form} whole={whole} />
      <Quote
        offer={offer}
        term={term}
        gpusEach={Number(gpus)}
        placement={placementOf(form.values, whole)}
      />
    </Form>
  );
}

async function readChoices(org: string) {
  const path = { org };
  const [offers, projects] = await Promise.all([
    everyPage((query) =>
      call(operatorApi.GET("/operator/v1/organisations/{org}/offers", { params: { path, query } })),
    ),
    // There is a budget for each project.
    everyPage((query) =>
      call(
        operatorApi.GET("/operator/v1/organisations/{org}/budgets", { params: { path, query } }),
      ),
    ),
  ]);
  return { offers: offers.filter(({ on_sale }) => on_sale), projects };
}

function OrderDialog(props: Pick<FormProps, "customer" | "close">) {
  const org = props.customer.id;
  const query = useQuery({ queryKey: ["order-choices", org], queryFn: () => readChoices(org) });
  return (
    <Loaded query={query} rows={6}>
      {({ offers, projects }) =>
        offers[0] ? (
          <OrderForm {...props} {...{ offers, projects }} first={offers[0]} />
        ) : (
          <Empty icon={Tag} title="Nothing is on sale to this customer" />
        )
      }
    </Loaded>
  );
}

export function Order({ customer }: { customer: Customer }) {
  if (customer.standing !== "active") return null;
  return (
    <DialogButton
      variant="default"
      label="Order for this customer"
      title={`Order for ${customer.name}`}
      dialogSize="lg"
    >
      {(close) => <OrderDialog customer={customer} close={close} />}
    </DialogButton>
  );
}
