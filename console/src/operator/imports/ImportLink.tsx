// Leads from a list to the import that fills it.
import { Button } from "@mantine/core";
import { Upload } from "lucide-react";
import { Link } from "wouter";
import { Allowed } from "../controls/Allowed";
import type { ImportKind } from "./kinds";

export function ImportLink({ kind }: { kind: ImportKind }) {
  return (
    <Allowed to="manage_money">
      <Button
        component={Link}
        href={`/imports?tab=${kind}`}
        variant="default"
        leftSection={<Upload size={16} />}
      >
        Import {kind}
      </Button>
    </Allowed>
  );
}
