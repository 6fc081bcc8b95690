// The operator's terms, as it wrote them.
import { Title } from "@mantine/core";
import { FileText } from "lucide-react";
import { useEffect } from "react";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { Empty } from "../../display/states";
import { PublicFrame } from "./PublicFrame";
import classes from "./Storefront.module.css";

export function TermsPage() {
  const { terms, name } = useStorefront().brand;
  // The link here is at the foot of a long page.
  useEffect(() => void window.scrollTo(0, 0), []);
  return (
    <PublicFrame title="Terms">
      <Title order={1} mt="xl" mb="md">
        Terms
      </Title>
      <Panel>
        {terms ? (
          <p className={classes.terms} dir="auto">
            {terms}
          </p>
        ) : (
          <Empty icon={FileText} title={`${name} has published no terms`} />
        )}
      </Panel>
    </PublicFrame>
  );
}
