// A customer's money: its balance, contract, billing details, payments and budgets.
import { SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { BalanceBreakdown } from "../../billing/BalanceBreakdown";
import { legalDetailsOf, LegalDetailsFields, legalDraftOf } from "../../billing/LegalDetailsFields";
import { Party } from "../../billing/Party";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { FormButton } from "../../forms/FormButton";
import { Payments } from "../billing/Payments";
import { CHANGE } from "../controls/looks";
import { Budgets } from "./Budgets";
import { ChargeFee } from "./ChargeFee";
import { ChangeContract, ContractFacts } from "./Contract";
import { useBalance } from "./Credit";
import { pathOf, type Customer } from "./customer";
import { Promotions } from "./Promotions";

interface DetailsProps {
  customer: Customer;
  details: Operator<"LegalDetails">;
}

function ChangeDetails({ customer, details }: DetailsProps) {
  return (
    <FormButton
      {...CHANGE}
      aria-label="Change billing details"
      title={`Billing details of ${customer.name}`}
      dialogSize="lg"
      form={{
        initialValues: legalDraftOf(details),
        submit: (draft) =>
          call(
            operatorApi.PUT("/operator/v1/organisations/{org}/billing/details", {
              ...pathOf(customer),
              body: legalDetailsOf(draft),
            }),
          ),
      }}
      done={() => "The billing details were saved."}
    >
      {(form) => <LegalDetailsFields form={form} />}
    </FormButton>
  );
}

export function Billing({ customer }: { customer: Customer }) {
  const mayChange = useCan()("manage_money");
  const balance = useBalance(customer);
  const query = useQuery({
    queryKey: ["billing-account", customer.id],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/organisations/{org}/billing", pathOf(customer))),
  });
  const account = mayChange && query.data;
  return (
    <>
      <SimpleGrid cols={{ base: 1, lg: 3 }} spacing="lg">
        <Panel title="Balance" actions={mayChange && <ChargeFee customer={customer} />}>
          <Loaded query={balance}>{(balance) => <BalanceBreakdown balance={balance} />}</Loaded>
        </Panel>
        <Panel title="Contract" actions={account && <ChangeContract {...{ customer, account }} />}>
          <Loaded query={query}>{(account) => <ContractFacts account={account} />}</Loaded>
        </Panel>
        <Panel
          title="Billing details"
          actions={account && <ChangeDetails customer={customer} details={account.details} />}
        >
          <Loaded query={query}>
            {({ details }) => <Party details={details} knownAs={customer.name} party="buyer" />}
          </Loaded>
        </Panel>
      </SimpleGrid>
      <Payments org={customer.id} />
      <Promotions customer={customer} />
      <Budgets customer={customer} />
    </>
  );
}
