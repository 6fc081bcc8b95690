// Keeps a fault in one screen from blanking the page.
import { Button } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Empty } from "../display/states";

export class ErrorBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <div role="alert">
        <Empty
          icon={CircleAlert}
          color="red"
          title="This screen could not be shown"
          text="Nothing has been lost. Reloading the page usually helps."
          action={
            <Button variant="default" onClick={() => location.reload()}>
              Reload
            </Button>
          }
        />
      </div>
    );
  }
}
