apiVersion: v2
name: clickhouse-operator
description: A Kubernetes operator for ClickHouse and ClickHouse Keeper.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
