// The organisation's private networks, security groups and public addresses.
import { Page } from "../../shell/Page";
import { Addresses } from "./Addresses";
import { PrivateNetworks } from "./PrivateNetworks";
import { SecurityGroups } from "./SecurityGroups";

export default function NetworksPage() {
  return (
    <Page
      title="Networks"
      description="How your pods reach each other, and how the internet reaches them."
    >
      <PrivateNetworks />
      <SecurityGroups />
      <Addresses />
    </Page>
  );
}
