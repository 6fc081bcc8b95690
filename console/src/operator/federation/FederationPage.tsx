// Trade with other operators.
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { Partners } from "./Partners";
import { Sources } from "./Sources";

export default function FederationPage() {
  return (
    <Page
      title="Federation"
      description="Sell your spare GPUs to other operators, and sell theirs to your customers."
    >
      <Sections
        sections={[
          { id: "partners", label: "Partners", content: <Partners /> },
          { id: "sources", label: "Sources", content: <Sources /> },
        ]}
      />
    </Page>
  );
}
