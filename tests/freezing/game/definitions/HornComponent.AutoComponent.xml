<Component Name="HornComponent" Namespace="Coast"
           OverrideComponent="true" OverrideInclude="coast/horn.py"/>
