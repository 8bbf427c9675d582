<Component Name="Body" Namespace="Game" Hooks="Rewind"/>
