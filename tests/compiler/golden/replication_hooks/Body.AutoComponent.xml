<Component Name="Body" Namespace="Game" Hooks="Replication"/>
