// Why a model's last replica could not be started.
import { Alert } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { sentence } from "../api/problem";
import type { Model } from "./model";

export function ModelFailure({ model: { failure } }: { model: Model }) {
  if (!failure) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title="A replica could not be started">
      {sentence(failure)} It is tried again after a pause, and at once after a change.
    </Alert>
  );
}
