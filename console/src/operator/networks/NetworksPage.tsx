// The pools of public addresses, and the networks and addresses that customers have.
import { Sections } from "../../display/Sections";
import { AddressTable } from "../../networks/AddressTable";
import { NetworkTable } from "../../networks/NetworkTable";
import { Page } from "../../shell/Page";
import { ByCustomer } from "../customers/ByCustomer";
import { AddressPools } from "./AddressPools";

export default function NetworksPage() {
  return (
    <Page
      title="Networks"
      description="The public addresses that you hand out, and customers’ own networks."
    >
      <Sections
        sections={[
          { id: "pools", label: "Address pools", content: <AddressPools /> },
          {
            id: "addresses",
            label: "Public addresses",
            content: <ByCustomer table={AddressTable} />,
          },
          {
            id: "networks",
            label: "Private networks",
            content: <ByCustomer table={NetworkTable} />,
          },
        ]}
      />
    </Page>
  );
}
