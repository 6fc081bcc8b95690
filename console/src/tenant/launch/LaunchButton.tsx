// The way to the launch screen, for those who may launch.
import { Button } from "@mantine/core";
import { Rocket } from "lucide-react";
import { Link } from "wouter";
import { useCan } from "../../accounts/session";

export function LaunchButton() {
  if (!useCan()("run_leases")) return null;
  return (
    <Button component={Link} href="/launch" leftSection={<Rocket size={16} />}>
      Launch a pod
    </Button>
  );
}
