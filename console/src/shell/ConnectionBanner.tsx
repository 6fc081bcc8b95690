// Says that the server is unreachable, for as long as it is.
import { CloudOff } from "lucide-react";
import { useReachable } from "../api/connection";
import classes from "./Shell.module.css";

export function ConnectionBanner() {
  if (useReachable()) return null;
  return (
    <div role="alert" className={classes.unreachable}>
      <CloudOff size={18} />
      <span>
        <b>The server is unreachable.</b> This page will recover by itself.
      </span>
    </div>
  );
}
