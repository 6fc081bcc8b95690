// Accepting the operator's terms, where it has any.
import { Anchor, Checkbox, type CheckboxProps } from "@mantine/core";
import { useStorefront } from "../../brand/storefront";

export function useTermsRule() {
  const { terms } = useStorefront().brand;
  return (accepted: boolean) => (terms && !accepted ? "Accept the terms to go on." : null);
}

export function TermsCheckbox(props: CheckboxProps) {
  if (!useStorefront().brand.terms) return null;
  const label = (
    <>
      I accept the{" "}
      <Anchor href="/terms" target="_blank" underline="always">
        terms
      </Anchor>
    </>
  );
  return <Checkbox label={label} {...props} />;
}
