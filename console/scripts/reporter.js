// Reports Playwright's tests in GoogleTest's words, which scripts/run-tests counts.
import { basename } from "node:path";
import process from "node:process";

const words = { passed: "      OK", skipped: " SKIPPED" };

export default class Reporter {
  onError(error) {
    process.stdout.write(`${error.stack ?? error.message}\n`);
  }

  onTestEnd(test, { status, errors, duration }) {
    for (const error of errors) this.onError(error);
    const name = `${basename(test.location.file)}: ${test.title}`;
    process.stdout.write(`[ ${words[status] ?? " FAILED "} ] ${name} (${duration} ms)\n`);
  }
}
