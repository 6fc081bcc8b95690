// A change that needs no form and no question, such as a switch. Its outcome is announced.
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { describeError, hasCode, hasStatus } from "../api/problem";

export function announce(message: string) {
  notifications.show({ message, color: "green", role: "status", withBorder: true });
}

function complain(message: string) {
  notifications.show({ id: message, message, color: "red", autoClose: 10_000, withBorder: true });
}

/** Catches up, and says so, if a change was refused because the session has ended or moved. */
export function followSession(error: unknown): boolean {
  if (hasCode(error, "stale_csrf_token")) {
    complain("Nothing was changed, because another tab switched organisation or signed in again.");
  } else if (hasStatus(error, 401)) {
    complain("Nothing was changed, because your session has ended. Sign in again.");
  } else {
    return false;
  }
  void refresh();
  return true;
}

export function useAction<Result, Input = void>(
  action: (input: Input) => Promise<Result>,
  done?: string,
) {
  const mutation = useMutation({
    mutationFn: action,
    async onSuccess() {
      if (done) announce(done);
      await refresh();
    },
    onError(error) {
      if (!followSession(error)) complain(describeError(error));
    },
  });
  return { run: mutation.mutate, busy: mutation.isPending };
}
